/** Ties an application's beans to queues: its annotated methods, and the payload types that all users must agree on. */
@NullMarked
package io.github.delaytask.listener;

import org.jspecify.annotations.NullMarked;
