package io.github.delaytask.legacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.redisson.RedissonObject.prefixName;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.springframework.core.io.ClassPathResource;

/**
 * One importer's access to the keys of an {@code RDelayedQueue}. A batch leaves them in one step, so an entry goes
 * either to an old instance or to an importer. It is then held beside them until it is finished, and one importer at a
 * time has a lease on it. Both scripts are safe to send again.
 */
final class OldQueue {

    private static final Duration LEASE = Duration.ofSeconds(10);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final String takeScript = read("take.lua");
    private final String finishScript = read("finish.lua");
    private final String importer = UUID.randomUUID().toString().substring(24);
    private final RScript scripts;
    private final String name;
    private final String rejectedKey;
    private final List<Object> keys;

    /** How many of the entries that were rejected before this importer began it has yet to try; -1 for all. */
    private long retries = -1;

    /**
     * What one call has taken.
     *
     * @param name null if there is nothing to take, or another importer is at work
     * @param left the entries still in the old queue, or held by another importer
     */
    record Batch(@Nullable String name, List<Entry> entries, long left) {}

    OldQueue(RedissonClient client, String name, String namespace) {
        this.scripts = client.getScript(ByteArrayCodec.INSTANCE);
        this.name = name;
        // A topic shows what the NameMapper makes of a name, in Redisson 3 and 4 alike.
        String mapped = client.getTopic(name).getChannelNames().get(0);
        rejectedKey = prefixName(namespace + ":import-rejected", mapped);
        // The other names are derived from the mapped one, in its slot. As bytes they are not mapped again.
        keys = Stream.of(
                        mapped,
                        prefixName("redisson_delay_queue_timeout", mapped),
                        prefixName("redisson_delay_queue", mapped),
                        prefixName(namespace + ":import-held", mapped),
                        rejectedKey)
                .<Object>map(key -> key.getBytes(UTF_8))
                .toList();
    }

    String rejectedKey() {
        return rejectedKey;
    }

    Batch take() throws InterruptedException, ExecutionException, TimeoutException {
        List<?> reply = run(takeScript, Stream.of(importer, LEASE.toMillis(), retries));
        long left = (Long) reply.get(0);
        retries = (Long) reply.get(1);
        if (reply.size() == 2) {
            return new Batch(null, List.of(), left);
        }
        List<?> records = (List<?>) reply.get(3);
        List<Entry> entries = IntStream.range(0, records.size())
                .mapToObj(position -> Entry.parse(position, (byte[]) records.get(position)))
                .toList();
        return new Batch(new String((byte[]) reply.get(2), UTF_8), entries, left);
    }

    void finish(String batch, List<Rejection> rejections)
            throws InterruptedException, ExecutionException, TimeoutException {
        Stream<Integer> positions =
                rejections.stream().map(rejection -> rejection.entry().position());
        run(finishScript, Stream.concat(Stream.of(batch), positions));
    }

    private List<?> run(String script, Stream<?> arguments)
            throws InterruptedException, ExecutionException, TimeoutException {
        Object[] values =
                arguments.map(value -> value.toString().getBytes(UTF_8)).toArray();
        return scripts.<List<?>>evalAsync(name, RScript.Mode.READ_WRITE, script, RScript.ReturnType.VALUE, keys, values)
                .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static String read(String file) {
        try {
            return new ClassPathResource(file, OldQueue.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
