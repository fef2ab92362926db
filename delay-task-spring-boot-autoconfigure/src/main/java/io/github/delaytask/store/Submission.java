package io.github.delaytask.store;

import io.github.delaytask.DelayTaskException;
import io.github.delaytask.OutcomeUnknownException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A write on its way to Redis. Its {@link Writer} decides the outcome, and running it tells the caller. */
public final class Submission implements Runnable {

    final Write write;
    final long deadline;
    final boolean async;
    final int permits;
    final Thread caller = Thread.currentThread();
    private final String queue;
    private final Waits waits;
    private final CompletableFuture<Write.Result> future = new CompletableFuture<>();
    private Write.@Nullable Result result;
    private @Nullable DelayTaskException error;

    Submission(String queue, Waits waits, Write write, long deadline, boolean async, int permits) {
        this.waits = waits;
        this.queue = queue;
        this.write = write;
        this.deadline = deadline;
        this.async = async;
        this.permits = permits;
    }

    /** Returns the outcome. Unless the write was submitted as asynchronous, callbacks on it must not block. */
    public CompletableFuture<Write.Result> future() {
        return future;
    }

    /** Waits for the outcome. */
    public Write.Result await() {
        try {
            return waits.expect(future).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure(true, "the thread was interrupted", e);
        } catch (ExecutionException e) {
            throw (DelayTaskException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        }
    }

    /** Waits for the outcome for a while. The write goes on after a timeout. */
    public void await(long seconds) throws InterruptedException, ExecutionException, TimeoutException {
        waits.expect(future).get(seconds, TimeUnit.SECONDS);
    }

    boolean decided() {
        return result != null || error != null;
    }

    void succeed(Write.Result result) {
        this.result = result;
    }

    void fail(boolean mayHaveHappened, String reason, @Nullable Throwable cause) {
        error = failure(mayHaveHappened, reason, cause);
    }

    @Override
    public void run() {
        if (error != null) {
            future.completeExceptionally(error);
        } else {
            future.complete(Objects.requireNonNull(result));
        }
    }

    private DelayTaskException failure(boolean mayHaveHappened, String reason, @Nullable Throwable cause) {
        String what = write.describe(queue);
        return mayHaveHappened
                ? new OutcomeUnknownException("It is unknown whether the " + what + " took effect: " + reason, cause)
                : new DelayTaskException("The " + what + " did not take effect: " + reason, cause);
    }
}
