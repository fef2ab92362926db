package io.github.delaytask.testing;

import static io.github.delaytask.testing.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.FileSystemUtils;

class TestSupportTest {

    static Stream<TestRedis> topologies() {
        return Stream.of(TestRedis.single(), TestRedis.sentinel(), TestRedis.cluster());
    }

    @ParameterizedTest
    @MethodSource("topologies")
    void sharedClientReachesItsTopology(TestRedis redis) {
        assertThat(redis.client().getAtomicLong("test-support").incrementAndGet())
                .isOne();
    }

    @Test
    void restartKeepsPortAndData() {
        try (var redis = RedisProcess.start("--appendonly", "yes", "--requirepass", "secret")) {
            redis.command("SET", "k", "v");
            redis.freeze();
            redis.thaw();
            redis.restart();
            assertThat(redis.command("GET", "k")).isEqualTo("v");
        }
    }

    @Test
    void forcedFailoverPromotesTheReplica() {
        try (var group = SentinelGroup.start(1)) {
            assertThat(group.forceFailover()).isEqualTo(group.nodes().get(1));
        }
    }

    @Test
    void movedSlotTakesItsKeysAlong() {
        try (var cluster = ClusterGroup.start(3, 1)) {
            int slot = ClusterGroup.slotOf("b");
            cluster.masterOf(slot).command("SET", "b", "v");
            RedisProcess last = cluster.nodes().get(2);
            cluster.moveSlot(slot, last);
            assertThat(last.command("GET", "b")).isEqualTo("v");
        }
    }

    @Test
    void serverDiesWithAKilledJvm() throws IOException {
        try (var jvm = ChildJvm.start(ServerOwner.class)) {
            String directory = jvm.awaitLine("delay-task-redis");
            long pid = Long.parseLong(jvm.awaitLine("process_id:").replaceAll("\\D", ""));
            ProcessHandle server = ProcessHandle.of(pid).orElseThrow();
            assertThat(server.info().command()).isPresent();

            jvm.kill();

            // An orphan that nobody reaps still counts as alive, but it has no executable any more.
            awaiting("the server dies").until(() -> server.info().command().isEmpty());
            FileSystemUtils.deleteRecursively(Path.of(directory));
        }
    }

    static final class ServerOwner {
        public static void main(String[] args) throws IOException {
            RedisProcess redis = RedisProcess.start();
            System.out.println(redis.directory());
            System.out.println(redis.command("INFO", "server"));
            System.in.read();
        }
    }
}
