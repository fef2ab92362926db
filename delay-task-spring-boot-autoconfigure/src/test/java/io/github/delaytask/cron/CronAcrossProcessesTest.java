package io.github.delaytask.cron;

import static io.github.delaytask.testing.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.DelayCron;
import io.github.delaytask.autoconfigure.DelayTaskAutoConfiguration;
import io.github.delaytask.autoconfigure.RedissonAutoConfiguration;
import io.github.delaytask.testing.ChildJvm;
import io.github.delaytask.testing.TestRedis;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

class CronAcrossProcessesTest {

    private final String namespace = UUID.randomUUID().toString();
    private final RedissonClient redis = TestRedis.single().client();

    record Run(long tick, long startedAt) {}

    @ImportAutoConfiguration({RedissonAutoConfiguration.class, DelayTaskAutoConfiguration.class})
    public static class Instance {

        private final RedissonClient redis;
        private final String namespace;

        Instance(RedissonClient redis, @Value("${redisson.delay.namespace}") String namespace) {
            this.redis = redis;
            this.namespace = namespace;
        }

        public static void main(String[] args) {
            SpringApplication.run(Instance.class, args);
            System.out.println("ready");
        }

        @DelayCron(value = "* * * * * *", name = "job")
        void run(Instant tick) throws InterruptedException {
            System.out.println(
                    "tick " + tick.toEpochMilli() + " " + (System.currentTimeMillis() - Long.getLong("skew")));
            if (redis.getBucket(namespace + "-hang").delete()) {
                System.out.println("hanging");
                new CountDownLatch(1).await();
            }
        }
    }

    @Test
    void eachTickRunsOnceButTheOneWhoseProcessWasKilled() {
        killOneOfThree(0);
    }

    @Test
    @Tag("long")
    void clocksThatAreApartChangeNothing() {
        killOneOfThree(5);
    }

    private void killOneOfThree(int skewSeconds) {
        try (ChildJvm a = start(-skewSeconds);
                ChildJvm b = start(0);
                ChildJvm c = start(skewSeconds)) {
            List<ChildJvm> all = List.of(a, b, c);
            all.forEach(instance -> instance.awaitLine("ready"::equals));
            awaitMoreRuns(all, 3);

            redis.getBucket(namespace + "-hang").set("once");
            ChildJvm victim = awaiting("a hanging tick")
                    .until(
                            () -> all.stream()
                                    .filter(each -> each.lines().contains("hanging"))
                                    .toList(),
                            hanging -> !hanging.isEmpty())
                    .get(0);
            victim.kill();
            List<Run> ofVictim = runs(List.of(victim));
            Run interrupted = ofVictim.get(ofVictim.size() - 1);
            awaitMoreRuns(all, 5);
            long end = System.currentTimeMillis();
            all.forEach(ChildJvm::kill);

            List<Run> runs =
                    runs(all).stream().filter(run -> run.startedAt() <= end).toList();
            assertThat(runs)
                    .as("the ticks that waited for the lease")
                    .map(Run::tick)
                    .contains(interrupted.tick() + 1000, interrupted.tick() + 2000);
            for (int i = 1; i < runs.size(); i++) {
                Run before = runs.get(i - 1);
                Run run = runs.get(i);
                assertThat(run.startedAt()).as("never early: %s", runs).isGreaterThanOrEqualTo(run.tick());
                if (before.equals(interrupted)) {
                    assertThat(run.tick())
                            .as("the interrupted tick again: %s", runs)
                            .isEqualTo(before.tick());
                } else {
                    // A run that starts late stands for the ticks that have passed, and only for those.
                    assertThat(run.tick())
                            .as("the next tick: %s", runs)
                            .isBetween(before.tick() + 1000, before.startedAt() + 1000);
                }
            }
        }
    }

    private ChildJvm start(int skewSeconds) {
        return ChildJvm.start(
                skewSeconds == 0 ? Map.of() : ChildJvm.clockOffBy(skewSeconds),
                List.of("-Dskew=" + skewSeconds * 1000),
                Instance.class,
                "--" + TestRedis.single().properties()[0],
                "--spring.application.name=shop",
                "--redisson.delay.namespace=" + namespace,
                "--redisson.delay.queues.job.lease=2s");
    }

    private static void awaitMoreRuns(List<ChildJvm> instances, int more) {
        int wanted = runs(instances).size() + more;
        awaiting("more ticks").until(() -> runs(instances).size() >= wanted);
    }

    private static List<Run> runs(List<ChildJvm> instances) {
        return instances.stream()
                .flatMap(instance -> instance.lines().stream())
                .filter(line -> line.startsWith("tick "))
                .map(line -> line.split(" ", -1))
                .map(words -> new Run(Long.parseLong(words[1]), Long.parseLong(words[2])))
                .sorted(Comparator.comparingLong(Run::startedAt))
                .toList();
    }
}
