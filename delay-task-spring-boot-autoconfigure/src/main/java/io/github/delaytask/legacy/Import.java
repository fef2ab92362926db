package io.github.delaytask.legacy;

import io.github.delaytask.DelayTaskQueue;
import org.redisson.client.codec.Codec;

/**
 * An {@code RDelayedQueue} to take over.
 *
 * @param from the name of its destination queue
 * @param codec the codec that wrote its entries
 * @param into the queue that gets them, and refuses those of another type
 */
public record Import(String from, Codec codec, DelayTaskQueue<Object> into) {}
