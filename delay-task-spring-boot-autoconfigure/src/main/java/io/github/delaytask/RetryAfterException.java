package io.github.delaytask;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a listener, itself or as a cause, to choose the wait before the next attempt. The attempt counts towards
 * {@code max-attempts} like any failure.
 */
public class RetryAfterException extends DelayTaskException {

    private static final long serialVersionUID = 1L;

    private final Duration delay;

    /** Asks for the next attempt after {@code delay}. */
    public RetryAfterException(Duration delay) {
        this(delay, null);
    }

    /** Asks for the next attempt after {@code delay}, and names what went wrong. */
    public RetryAfterException(Duration delay, @Nullable Throwable cause) {
        super("The listener asked for a retry after " + delay.toString(), cause);
        this.delay = delay;
    }

    /** Returns the wait before the next attempt. */
    public Duration delay() {
        return delay;
    }
}
