package io.github.delaytask.actuate;

import io.github.delaytask.DelayTaskException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives all callers within a short time the outcome of one read, be it a value or Redis's failure to answer. */
final class SharedRead<T> {

    private final Duration lifetime;
    private final Supplier<T> read;
    private @Nullable Supplier<T> outcome;
    private long readAt;

    SharedRead(Duration lifetime, Supplier<T> read) {
        this.lifetime = lifetime;
        this.read = read;
    }

    synchronized T get() {
        if (outcome == null || System.nanoTime() - readAt > lifetime.toNanos()) {
            try {
                T value = read.get();
                outcome = () -> value;
            } catch (DelayTaskException e) {
                outcome = () -> {
                    throw e;
                };
            }
            readAt = System.nanoTime();
        }
        return outcome.get();
    }

    synchronized void forget() {
        outcome = null;
    }
}
