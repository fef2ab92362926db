/** Locks and counters that hold across processes. They stand beside the queues, and use only the public API. */
@NullMarked
package io.github.delaytask.coordination;

import org.jspecify.annotations.NullMarked;
