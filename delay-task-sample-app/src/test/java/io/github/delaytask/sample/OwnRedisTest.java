package io.github.delaytask.sample;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.mock.env.MockEnvironment;

/** Runs the sample as its users do: in a process of its own, in real time, with no Redis configured. */
class OwnRedisTest {

    private final List<Process> samples = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stopEverything() throws IOException {
        samples.forEach(sample -> sample.destroyForcibly().onExit().join());
        redis().ifPresent(ProcessHandle::destroyForcibly);
    }

    @Test
    void taskSurvivesAKillAndARestartAndThenFires() throws IOException {
        Process killed = start("killed");
        assertThat(submit(port("killed"), 3600)).isEqualTo("Task submitted: task-001");
        ProcessHandle redis = redis().orElseThrow();
        killed.destroyForcibly().onExit().join();

        Process stopped = start("stopped");
        port("stopped");
        assertThat(redis()).hasValue(redis);
        start("second");
        awaitLog("second", "Another sample is using the Redis");
        stopped.destroy();
        stopped.onExit().join();
        assertThat(redis()).isEmpty();

        start("restarted");
        int port = port("restarted");
        assertThat(SampleCase.send(port, "GET", "/task/task-001", "").body()).contains("send email to user");
        Instant submitted = Instant.now();
        submit(port, 1);
        awaitLog("restarted", "Task task-001 is due: send email to user");
        assertThat(Instant.now()).isAfter(submitted.plusSeconds(1));
    }

    @ParameterizedTest
    @CsvSource({
        "redisson.address, cache, true",
        "redisson.address, '', false",
        "redisson.sentinel-addresses[0], cache, true",
        "redisson.clusterAddresses, cache, true",
        "spring.data.redis.port, 7000, true",
        "spring.data.redis.sentinel.nodes, cache, true",
        "redisson.timeout, 1s, false"
    })
    void anyAddressMeansNoRedisOfItsOwn(String property, String value, boolean configured) {
        assertThat(OwnRedis.hasAddress(new MockEnvironment().withProperty(property, value)))
                .isEqualTo(configured);
    }

    private Process start(String name) throws IOException {
        Process sample = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SampleApplication.class.getName(),
                        "--server.port=0")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(name).toFile())
                .start();
        samples.add(sample);
        return sample;
    }

    private int port(String name) throws IOException {
        awaitLog(name, "Started SampleApplication");
        return Integer.parseInt(
                Files.readString(folder.resolve(name)).replaceAll("(?s).*started on port (\\d+).*", "$1"));
    }

    private void awaitLog(String name, String text) {
        await().atMost(ofMinutes(2))
                .untilAsserted(() -> assertThat(folder.resolve(name)).content().contains(text));
    }

    private Optional<ProcessHandle> redis() throws IOException {
        Path file = folder.resolve(".sample-redis/redis.pid");
        return Files.exists(file)
                ? ProcessHandle.of(Long.parseLong(Files.readString(file).strip()))
                : Optional.empty();
    }

    private static String submit(int port, int delay) {
        String task = "{\"id\":\"task-001\",\"content\":\"send email to user\",\"delaySeconds\":" + delay + "}";
        return SampleCase.send(port, "POST", "/task", task).body();
    }
}
