/** The public API. Everything in the packages below this one may change in any release. */
@NullMarked
package io.github.delaytask;

import org.jspecify.annotations.NullMarked;
