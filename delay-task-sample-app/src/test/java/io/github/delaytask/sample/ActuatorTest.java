package io.github.delaytask.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.web.server.LocalServerPort;

@ExtendWith(OutputCaptureExtension.class)
class ActuatorTest extends SampleCase {

    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    @LocalServerPort
    private int server;

    @Test
    void listenerLogsTheTraceIdOfTheRequestThatScheduledIt(CapturedOutput log) throws IOException {
        String task = "{\"id\":\"traced\",\"content\":\"c\",\"delaySeconds\":600}";
        assertThat(exchange("POST /task", "localhost", task)).contains("Task submitted: traced");

        tester.advance(ofMinutes(10));

        assertThat(log.getOut().lines().filter(line -> line.contains("Task traced is due")))
                .singleElement()
                .asString()
                .contains(TRACE);
    }

    @Test
    void healthAndMetersAreThere() {
        assertThat(json("GET", "/actuator/health")
                        .at("/components/delaytasks/details/consumers/task/status")
                        .asString())
                .isEqualTo("UP");
        assertThat(json("GET", "/actuator/metrics/delaytask.dead?tag=queue:task")
                        .at("/measurements/0/value")
                        .asDouble())
                .isZero();
    }

    @Test
    void actuatorAnswersOnlyUnderALocalName() throws IOException {
        assertThat(exchange("GET /actuator/delaytasks", "localhost", "")).startsWith("HTTP/1.1 200");
        assertThat(exchange("GET /actuator/delaytasks", "other.example", "")).startsWith("HTTP/1.1 403");
    }

    /** By hand, since Java's client will not send a Host header of one's choice. */
    private String exchange(String request, String host, String body) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), server)) {
            String message = String.join(
                    "\r\n",
                    request + " HTTP/1.0",
                    "Host: " + host,
                    "traceparent: 00-" + TRACE + "-00f067aa0ba902b7-01",
                    "Content-Type: application/json",
                    "Content-Length: " + body.length(),
                    "",
                    body);
            socket.getOutputStream().write(message.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
