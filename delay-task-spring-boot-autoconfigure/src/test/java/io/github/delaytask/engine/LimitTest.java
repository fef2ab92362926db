package io.github.delaytask.engine;

import static io.github.delaytask.testing.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.QueueStats;
import io.github.delaytask.store.QueueSettings;
import io.github.delaytask.testing.RedisProcess;
import io.github.delaytask.testing.TestRedis;
import io.github.delaytask.worker.Listener;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/** Rate limits and global concurrency. */
class LimitTest extends EngineCase {

    @Test
    void rateHoldsForAnySpanNotOnlyForFixedWindows() {
        settings.rateLimit = new QueueSettings.RateLimit(10, HOUR);
        listen();
        queue().scheduleAll(tasks(4));
        awaitEmpty();
        node.shiftClock(Duration.ofMinutes(50));
        queue().scheduleAll(tasks(30));
        awaitStats(stats -> stats.succeeded() == 10);

        node.shiftClock(Duration.ofMinutes(70));
        awaitStats(stats -> stats.succeeded() == 14);
        node.shiftClock(Duration.ofMinutes(115));

        assertThat(awaitStats(stats -> stats.succeeded() == 20).due()).isEqualTo(14);
    }

    @Test
    void expiredTasksUseNoPermits() {
        settings.rateLimit = new QueueSettings.RateLimit(2, HOUR);
        queue().scheduleAll(tasks(20).stream()
                .map(task -> task.expiresAt(Instant.EPOCH))
                .toList());
        schedule(task("z", "fresh"));
        listen();

        assertThat(awaitEmpty().expired()).isEqualTo(20);
        assertThat(payloads()).containsExactly("fresh");
    }

    @Test
    void globalConcurrencyCountsTheCallsOfABatchListener() {
        settings.globalConcurrency = 1;
        settings.batchSize = 10;
        queue().scheduleAll(tasks(50));
        AtomicInteger inside = new AtomicInteger();
        List<Integer> overlaps = new CopyOnWriteArrayList<>();
        Listener.Handler handler = batch -> {
            overlaps.add(inside.incrementAndGet());
            Thread.sleep(5);
            inside.decrementAndGet();
            if (batch.size() > 1 && batch.stream().anyMatch(task -> task.id().equals("t0"))) {
                throw new IllegalStateException();
            }
        };
        for (Node each : List.of(node, newNode())) {
            each.listen(new Listener(QUEUE, settings.build(), String.class, true, handler, () -> {}));
        }

        assertThat(awaitEmpty())
                .extracting(QueueStats::succeeded, QueueStats::failed)
                .containsExactly(50L, 10L);
        assertThat(overlaps).containsOnly(1);
    }

    @Test
    void waitingCostsNoBusyLoop() throws InterruptedException {
        try (RedisProcess server = RedisProcess.start()) {
            RedissonClient client = Redisson.create(TestRedis.configFor(server.address()));
            try (Node alone = new Node(client, namespace)) {
                Settings rated = new Settings();
                rated.rateLimit = new QueueSettings.RateLimit(1, HOUR);
                settings.globalConcurrency = 1;
                Map<String, Settings> queues = Map.of("rate", rated, "calls", settings, "paused", new Settings());
                queues.forEach((name, each) ->
                        alone.<String>queue(name, String.class, each.build()).scheduleAll(tasks(9)));
                alone.admin.pause("paused");
                CountDownLatch waiting = new CountDownLatch(2);
                queues.forEach((name, each) -> alone.listen(name, each.build(), task -> {
                    waiting.countDown();
                    gate.acquire();
                }));
                waiting.await();

                server.command("CONFIG", "RESETSTAT");
                awaiting("few commands")
                        .during(Duration.ofSeconds(1))
                        .until(() -> !server.text("INFO", "commandstats").matches("(?s).*evalsha:calls=\\d{2,}.*"));
            } finally {
                client.shutdown();
            }
        }
    }
}
