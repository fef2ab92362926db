/** For those who keep Quartz or {@code @Scheduled}: every instance fires, and {@code runOnce} lets one do the work. */
@NullMarked
package io.github.delaytask.sample.scheduler;

import org.jspecify.annotations.NullMarked;
