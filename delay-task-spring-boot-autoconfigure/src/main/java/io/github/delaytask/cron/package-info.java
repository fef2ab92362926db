/** Recurring tasks: when their ticks fall, and the jobs that {@code @DelayCron} declares. */
@NullMarked
package io.github.delaytask.cron;

import org.jspecify.annotations.NullMarked;
