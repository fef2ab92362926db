/** Stands in for a text message provider. */
@NullMarked
package io.github.delaytask.sample.message;

import org.jspecify.annotations.NullMarked;
