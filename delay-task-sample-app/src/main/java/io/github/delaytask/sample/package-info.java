/** The sample application. Each package below this one is one use of the library, and can be copied by itself. */
@NullMarked
package io.github.delaytask.sample;

import org.jspecify.annotations.NullMarked;
