/** The smallest use: schedule a task over HTTP, and log it when it is due. */
@NullMarked
package io.github.delaytask.sample.task;

import org.jspecify.annotations.NullMarked;
