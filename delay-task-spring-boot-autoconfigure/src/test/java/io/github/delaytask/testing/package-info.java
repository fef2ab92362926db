/** Real Redis servers, child JVMs and a faulty network for the tests, all on loopback. */
@NullMarked
package io.github.delaytask.testing;

import org.jspecify.annotations.NullMarked;
