/** Takes over the entries of Redisson's {@code RDelayedQueue}, and schedules them as ordinary tasks. */
@NullMarked
package io.github.delaytask.legacy;

import org.jspecify.annotations.NullMarked;
