/** Promotions: a planner that schedules tasks at absolute times, and can safely run again. */
@NullMarked
package io.github.delaytask.sample.promotion;

import org.jspecify.annotations.NullMarked;
