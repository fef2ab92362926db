package io.github.delaytask;

import org.jspecify.annotations.Nullable;

/** The root of this library's exceptions. A write that throws this very class has not taken effect. */
public class DelayTaskException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception with a message. */
    public DelayTaskException(String message) {
        super(message);
    }

    /** Creates the exception with a message and a cause. */
    public DelayTaskException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
