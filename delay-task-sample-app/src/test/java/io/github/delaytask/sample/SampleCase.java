package io.github.delaytask.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.test.DelayTaskTest;
import io.github.delaytask.test.DelayTaskTester;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole sample behind a real port, on the test kit. H2 is shared, so each test has a user of its own. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT, properties = "sample.demo=false")
@DelayTaskTest
public abstract class SampleCase {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    protected final String user = UUID.randomUUID().toString();

    @Autowired
    protected DelayTaskTester tester;

    @LocalServerPort
    private int port;

    protected HttpResponse<String> send(String method, String path) {
        return send(port, method, path, "");
    }

    protected HttpResponse<String> send(String method, String path, String json) {
        return send(port, method, path, json);
    }

    static HttpResponse<String> send(int port, String method, String path, String json) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json));
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    /** Sends a request that must succeed, and returns its answer. */
    protected JsonNode json(String method, String path) {
        HttpResponse<String> response = send(method, path);
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
        return JsonMapper.shared().readTree(response.body());
    }

    protected List<String> messages() {
        return json("GET", "/messages/" + user)
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    protected static <T> List<T> race(int calls, IntFunction<T> call) {
        var threads = Executors.newFixedThreadPool(16);
        try {
            return IntStream.range(0, calls)
                    .mapToObj(n -> CompletableFuture.supplyAsync(() -> call.apply(n), threads))
                    .toList()
                    .stream()
                    .map(CompletableFuture::join)
                    .toList();
        } finally {
            threads.shutdownNow();
        }
    }
}
