package io.github.delaytask.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.testing.ClusterGroup;
import io.github.delaytask.testing.RedisProcess;
import io.github.delaytask.testing.TestRedis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class EvictionCheckTest {

    private static final String EVICTING = "--maxmemory 100mb --maxmemory-policy allkeys-lru";

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(RedissonAutoConfiguration.class));

    @Test
    void applicationsOwnLazyClientIsCheckedWithoutConfig() {
        try (var redis = RedisProcess.start(EVICTING.split(" "))) {
            redis.command("ACL", "SETUSER", "default", "-config");

            runner.withBean(
                            RedissonClient.class,
                            () -> Redisson.create(TestRedis.configFor(redis.address())),
                            bean -> bean.setDestroyMethodName("shutdown"))
                    .withInitializer(context ->
                            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                    .run(context -> assertRefuses(redis, context));
        }
    }

    @Test
    void masterBehindASentinelIsChecked() {
        try (var redis = RedisProcess.start(EVICTING.split(" "));
                var sentinel = RedisProcess.start("--sentinel")) {
            sentinel.command("SENTINEL", "MONITOR", "main", "127.0.0.1", String.valueOf(redis.port()), "1");

            runner.withPropertyValues("redisson.sentinel-addresses=" + sentinel, "redisson.master-name=main")
                    .run(context -> assertRefuses(redis, context));
        }
    }

    @Test
    void everyMasterOfAClusterIsChecked() {
        try (var cluster = ClusterGroup.start(3, 0, "--maxmemory", "100mb")) {
            for (RedisProcess master : cluster.nodes()) {
                master.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
                runner.withPropertyValues(cluster.properties()).run(context -> assertRefuses(master, context));
                master.command("CONFIG", "SET", "maxmemory-policy", "noeviction");
            }
        }
    }

    @Test
    void optOutAcceptsTheRisk() {
        try (var redis = RedisProcess.start(EVICTING.split(" "))) {
            runner.withPropertyValues("redisson.address=" + redis, "redisson.delay.allowEviction=true")
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--maxmemory 100mb --maxmemory-policy volatile-lru", "--maxmemory-policy allkeys-lru"})
    void redisThatKeepsKeysWithoutExpiryIsAccepted(String arguments) {
        try (var redis = RedisProcess.start(arguments.split(" "))) {
            runner.withPropertyValues("redisson.address=" + redis)
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    void forbiddenInfoOnlyWarns(CapturedOutput output) {
        try (var redis = RedisProcess.start(EVICTING.split(" "))) {
            redis.command("ACL", "SETUSER", "default", "-config", "-info");

            runner.withPropertyValues("redisson.address=" + redis)
                    .run(context -> assertThat(context).hasNotFailed());
        }

        assertThat(output).contains("Could not read the eviction policy");
    }

    private static void assertRefuses(RedisProcess master, AssertableApplicationContext context) {
        assertThat(context)
                .getFailure()
                .hasMessageContainingAll(
                        ":" + master.port(), "allkeys-lru", "noeviction", "redisson.delay.allow-eviction=true");
    }
}
