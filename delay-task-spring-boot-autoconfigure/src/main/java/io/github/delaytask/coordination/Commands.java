package io.github.delaytask.coordination;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RFuture;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/** Runs scripts in plain text and on the master, whatever the client's codec and read mode. */
final class Commands {

    /** No call is waited for, or sent again, for longer than this. */
    static final Duration DEADLINE = Duration.ofMinutes(1);

    private final RScript scripts;

    Commands(RedissonClient client) {
        scripts = client.getScript(StringCodec.INSTANCE);
    }

    /** Returns a key's text, which is empty if there is no such key. */
    String get(String key, Function<Throwable, RuntimeException> failure) {
        return eval("return redis.call('GET', KEYS[1]) or ''", List.of(key), List.of(), failure);
    }

    /** Runs a script that returns text. Redisson sends it again when a reply is lost. */
    String eval(String script, List<String> keys, List<?> arguments, Function<Throwable, RuntimeException> failure) {
        RFuture<String> reply = scripts.evalAsync(
                keys.get(0),
                RScript.Mode.READ_WRITE,
                script,
                RScript.ReturnType.VALUE,
                List.<Object>copyOf(keys),
                arguments.toArray());
        try {
            return await(reply);
        } catch (CompletionException e) {
            reply.cancel(false);
            throw failure.apply(e.getCause() == null ? e : e.getCause());
        }
    }

    /**
     * Waits for a reply even if the thread is interrupted, since giving up would leave the outcome unknown.
     *
     * @throws CompletionException if the call fails or passes the deadline
     */
    static <T extends @Nullable Object> T await(RFuture<T> reply) {
        // Not orTimeout, whose thread outlives the application and keeps its class loader.
        Future<T> result = reply.toCompletableFuture().copy();
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return result.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        } catch (TimeoutException e) {
            throw new CompletionException(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
