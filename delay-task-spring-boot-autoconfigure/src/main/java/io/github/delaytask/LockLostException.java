package io.github.delaytask;

import org.jspecify.annotations.Nullable;

/** A lock was lost while its work ran, so someone else may have held it at the same time. */
public final class LockLostException extends DelayTaskException {

    private static final long serialVersionUID = 1L;

    /** Creates the exception with a message. */
    public LockLostException(String message) {
        super(message);
    }

    /** Creates the exception with a message and a cause. */
    public LockLostException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
