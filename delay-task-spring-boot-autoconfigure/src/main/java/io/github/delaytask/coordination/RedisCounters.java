package io.github.delaytask.coordination;

import io.github.delaytask.DelayTaskException;
import io.github.delaytask.DistributedCounters;
import io.github.delaytask.OutcomeUnknownException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisOutOfMemoryException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.Assert;

/**
 * Counters as Redis integers. A change leaves a receipt by which a resend is recognised. Each call borrows a caller
 * identity and overwrites that caller's receipt, so receipts grow with the calls in flight, not with the calls made.
 */
final class RedisCounters implements DistributedCounters {

    static final ClassPathResource SCRIPT = new ClassPathResource("counter.lua", RedisCounters.class);

    private static final long RECEIPT_MILLIS = Commands.DEADLINE.multipliedBy(5).toMillis();

    private record Caller(String id, long sequence) {}

    private final Commands commands;
    private final Keys keys;
    private final String script;
    private final Deque<Caller> idleCallers = new ConcurrentLinkedDeque<>();

    RedisCounters(RedissonClient client, Keys keys) throws IOException {
        this.commands = new Commands(client);
        this.keys = keys;
        this.script = SCRIPT.getContentAsString(StandardCharsets.UTF_8);
    }

    @Override
    public boolean init(String name, long value, Duration ttl) {
        return change(name, "init", value, Keys.expiry("The ttl of counter '" + name + "'", ttl)) == 1;
    }

    @Override
    public long add(String name, long delta) {
        return change(name, "add", delta, 0);
    }

    @Override
    public boolean tryTake(String name, long amount) {
        Assert.isTrue(amount > 0, () -> "The amount to take from counter '" + name + "' must be positive: " + amount);
        return change(name, "take", amount, 0) == 1;
    }

    @Override
    public long takeAll(String name) {
        return change(name, "takeAll", 0, 0);
    }

    @Override
    public OptionalLong get(String name) {
        String value = commands.get(
                keys.counter(name), cause -> new DelayTaskException("Could not read counter '" + name + "'.", cause));
        return value.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(value));
    }

    private long change(String name, String operation, long amount, long ttlMillis) {
        String key = keys.counter(name);
        Caller caller = Objects.requireNonNullElseGet(
                idleCallers.pollFirst(), () -> new Caller(UUID.randomUUID().toString(), 1));
        try {
            String outcome = commands.eval(
                    script,
                    List.of(key, key + ":" + caller.id()),
                    List.of(caller.sequence(), RECEIPT_MILLIS, operation, amount, ttlMillis),
                    cause -> failedChange(name, cause));
            return switch (outcome) {
                case "missing" ->
                    throw new DelayTaskException(
                            "Counter '" + name + "' does not exist, or has expired. Create it with init.");
                case "overflow" ->
                    throw new DelayTaskException(
                            "Adding " + amount + " would take counter '" + name + "' beyond the range of a long.");
                default -> Long.parseLong(outcome);
            };
        } finally {
            idleCallers.addFirst(new Caller(caller.id(), caller.sequence() + 1));
        }
    }

    private static DelayTaskException failedChange(String name, Throwable cause) {
        return cause instanceof RedisOutOfMemoryException
                ? new DelayTaskException("Counter '" + name + "' is unchanged, because Redis's memory is full.", cause)
                : new OutcomeUnknownException(
                        "Redis did not confirm the change to counter '" + name
                                + "'. It may have been made, and calling again would make it a second time.",
                        cause);
    }
}
