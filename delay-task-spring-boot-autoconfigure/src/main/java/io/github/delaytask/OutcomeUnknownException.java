package io.github.delaytask;

import org.jspecify.annotations.Nullable;

/** A write may or may not have taken effect. Repeating it is safe if its task has an id of yours. */
public final class OutcomeUnknownException extends DelayTaskException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception with a message. */
    public OutcomeUnknownException(String message) {
        super(message);
    }

    /** Creates the exception with a message and a cause. */
    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
