/** The consumer's side of a queue: claiming tasks, running them, and reporting how they ended. */
@NullMarked
package io.github.delaytask.worker;

import org.jspecify.annotations.NullMarked;
