/** Measures the library as users run it, beside its peers. docs/benchmarks.md has the method. */
@NullMarked
package io.github.delaytask.benchmarks;

import org.jspecify.annotations.NullMarked;
