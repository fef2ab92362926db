package io.github.delaytask;

import org.jspecify.annotations.Nullable;

/** Thrown by a listener, itself or as a cause, to make its task a dead letter without further attempts. */
public class NonRetryableException extends DelayTaskException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception with a message. */
    public NonRetryableException(String message) {
        super(message);
    }

    /** Creates the exception with a message and a cause. */
    public NonRetryableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
