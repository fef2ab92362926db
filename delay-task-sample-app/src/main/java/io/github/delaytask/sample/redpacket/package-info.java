/** Red packets: a counter that a crowd takes from, and a task that closes it. */
@NullMarked
package io.github.delaytask.sample.redpacket;

import org.jspecify.annotations.NullMarked;
