package io.github.delaytask.sample.task;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.sample.SampleCase;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class TasksTest extends SampleCase {

    @Test
    void taskIsShownUntilItIsLogged(CapturedOutput log) {
        assertThat(submit("task-001", "send email to user").body()).isEqualTo("Task submitted: task-001");
        assertThat(json("GET", "/task/task-001").get("content").asString()).isEqualTo("send email to user");

        tester.advance(ofMinutes(10));

        assertThat(log).contains("Task task-001 is due: send email to user");
        assertThat(send("GET", "/task/task-001").statusCode()).isEqualTo(404);
    }

    @Test
    void cancelledTaskNeverRuns(CapturedOutput log) {
        assertThat(submit("订单:1", "cancel me").body()).isEqualTo("Task submitted: 订单:1");

        assertThat(send("DELETE", "/task/订单:1").statusCode()).isEqualTo(204);
        tester.advance(ofMinutes(10));

        assertThat(log).doesNotContain("cancel me");
        assertThat(send("DELETE", "/task/订单:1").statusCode()).isEqualTo(404);
    }

    @Test
    void contentCannotForgeALogLine(CapturedOutput log) {
        submit("lines", "a\\r\\nERROR b\\u2028c\\u0085d\\u001be");

        tester.advance(ofMinutes(10));

        assertThat(log).contains("Task lines is due: a  ERROR b c d e");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"content":"c","delaySeconds":1}                           | id is required
            {"id":" ","content":"c","delaySeconds":1}                  | id is required
            {"id":"a/b","content":"c","delaySeconds":1}                | no slashes
            {"id":"a\\nb","content":"c","delaySeconds":1}              | printable
            {"id":"a","delaySeconds":1}                                | content is required
            {"id":"a","content":{},"delaySeconds":1}                   | content has a value of the wrong type
            {"id":"a","content":"c"}                                   | delaySeconds
            {"id":"a","content":"c","delaySeconds":null}               | delaySeconds
            {"id":"a","content":"c","delaySeconds":-1}                 | delaySeconds
            {"id":"a","content":"c","delaySeconds":1.9}                | whole number
            {"id":"a","content":"c","delaySeconds":"10"}               | without quotes
            {"id":"a","content":"c","delaySeconds":31536001}           | 0 to 31536000
            {"id":"a","content":"c","delaySeconds":18446744073709551626} | 0 to 31536000
            {"id":"a","content":"c","delaySeconds":1e999}              | 0 to 31536000
            {"id":"a","content":"c","delaySeconds":1,"delaySeconds":2} | Duplicate
            {"id":"a","content":"c","delaySeconds":1                   | not valid JSON
            {"id":"a","content":"c","delaySeconds":1}{}                | one JSON object
            []                                                         | one JSON object
            ''                                                         | one JSON object
            """)
    void badRequestNamesItsCause(String body, String cause) {
        assertRefused(send("POST", "/task", body), cause);
    }

    @Test
    void largeBodyIsRefused() {
        assertRefused(submit("large", "x".repeat(100_000)), "too large");
    }

    private void assertRefused(HttpResponse<String> response, String cause) {
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(response.body()).contains(cause);
        assertThat(tester.pending()).noneMatch(task -> task.queue().equals("task"));
    }

    private HttpResponse<String> submit(String id, String content) {
        return send("POST", "/task", "{\"id\":\"%s\",\"content\":\"%s\",\"delaySeconds\":600}".formatted(id, content));
    }
}
