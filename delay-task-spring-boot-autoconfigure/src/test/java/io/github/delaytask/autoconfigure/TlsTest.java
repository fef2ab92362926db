package io.github.delaytask.autoconfigure;

import static io.github.delaytask.autoconfigure.RedissonAutoConfigurationTest.assertFailsWith;
import static io.github.delaytask.autoconfigure.RedissonAutoConfigurationTest.assertWritesTo;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.testing.Ports;
import io.github.delaytask.testing.RedisProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Runs against a Redis that asks for a client certificate, and whose own lists 127.0.0.1 but not localhost. */
class TlsTest {

    private static final int TLS_PORT = Ports.reserve();

    private static RedisProcess redis;
    private static Path certificate;
    private static Path key;

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(RedissonAutoConfiguration.class, SslAutoConfiguration.class))
            .withPropertyValues(
                    "redisson.retry-attempts=0",
                    "redisson.connection-minimum-idle-size=1",
                    "spring.ssl.bundle.pem.redis.truststore.certificate=" + certificate.toUri(),
                    "spring.ssl.bundle.pem.redis.keystore.certificate=" + certificate.toUri(),
                    "spring.ssl.bundle.pem.redis.keystore.private-key=" + key.toUri());

    @BeforeAll
    static void startRedis(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("redis.p12");
        var keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        keytool.addAll(
                List.of("-genkeypair -alias redis -keyalg RSA -storepass changeit -dname CN=redis -ext san=ip:127.0.0.1"
                        .split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        char[] password = "changeit".toCharArray();
        KeyStore store = KeyStore.getInstance(file.toFile(), password);
        certificate =
                pem(directory, "CERTIFICATE", store.getCertificate("redis").getEncoded());
        key = pem(directory, "PRIVATE KEY", store.getKey("redis", password).getEncoded());
        redis = RedisProcess.start(
                "--tls-port", String.valueOf(TLS_PORT),
                "--tls-cert-file", certificate.toString(),
                "--tls-ca-cert-file", certificate.toString(),
                "--tls-key-file", key.toString());
    }

    @AfterAll
    static void stopRedis() {
        redis.close();
    }

    @Test
    void bundleTurnsTlsOn() {
        runner.withPropertyValues("redisson.address=127.0.0.1:" + TLS_PORT, "redisson.ssl.bundle=redis")
                .run(context -> assertWritesTo(redis, context));
    }

    @Test
    void bootsBundleIsAdoptedWithItsAddress() {
        runner.withPropertyValues("spring.data.redis.port=" + TLS_PORT, "spring.data.redis.ssl.bundle=redis")
                .run(context -> assertWritesTo(redis, context));
    }

    @Test
    void untrustedCertificateIsRefused() {
        runner.withPropertyValues("redisson.address=rediss://127.0.0.1:" + TLS_PORT)
                .run(context -> assertFailsWith(context, "Set redisson.ssl.bundle"));
    }

    @Test
    void certificateForAnotherHostIsRefused() {
        runner.withPropertyValues("redisson.address=localhost:" + TLS_PORT, "redisson.ssl.bundle=redis")
                .run(context -> assertFailsWith(context, "a host name that the certificate lists"));
    }

    @Test
    void plainConnectionToATlsPortIsToldOfTls() {
        runner.withPropertyValues("redisson.address=127.0.0.1:" + TLS_PORT, "redisson.timeout=500")
                .run(context -> assertFailsWith(context, "rediss://"));
    }

    private static Path pem(Path directory, String type, byte[] content) throws IOException {
        return Files.writeString(
                directory.resolve(type.replace(' ', '-')),
                "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                        .formatted(type, Base64.getMimeEncoder().encodeToString(content), type));
    }
}
