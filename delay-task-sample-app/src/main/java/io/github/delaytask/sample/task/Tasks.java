package io.github.delaytask.sample.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.TaskRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;

@RestController
@RequestMapping("/task")
class Tasks {

    private static final Logger log = LoggerFactory.getLogger(Tasks.class);

    private static final long MAX_DELAY_SECONDS = Duration.ofDays(365).toSeconds();

    /** What a URL's path could not carry back to {@link #find}. */
    private static final Pattern NO_PATH_SEGMENT = Pattern.compile("[/\\\\]|^\\.\\.?$");

    private static final Pattern BREAKS_A_LINE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    /** The delay is any JSON value, because binding to a long would quietly turn 1.9 into 1. */
    record Submission(
            @Nullable String id,
            @Nullable String content,
            @Nullable JsonNode delaySeconds) {}

    record View(String id, String content, Instant dueAt, DelayTask.State state) {}

    private final DelayTaskQueue<String> queue;

    Tasks(@Qualifier("task") DelayTaskQueue<String> queue) {
        this.queue = queue;
    }

    @PostMapping
    ResponseEntity<String> submit(@RequestBody Submission task) {
        String id = required("id", task.id());
        Assert.isTrue(!NO_PATH_SEGMENT.matcher(id).find(), "id must fit in a URL's path: no slashes, and not . or ..");
        queue.schedule(
                TaskRequest.of(required("content", task.content())).id(id).in(delay(task.delaySeconds())));
        // Never HTML, whatever a browser asks for: the id is the user's text.
        return ResponseEntity.ok()
                .contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8))
                .body("Task submitted: " + id);
    }

    @GetMapping("/{id}")
    View find(@PathVariable String id) {
        return queue.find(id)
                .map(task -> new View(task.id(), task.payload(), task.dueAt(), task.state()))
                .orElseThrow(() -> notPending(id));
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void cancel(@PathVariable String id) {
        if (!queue.cancel(id)) {
            throw notPending(id);
        }
    }

    @DelayListener("task")
    void run(DelayTask<String> task) {
        log.info("Task {} is due: {}", oneLine(task.id()), oneLine(task.payload()));
    }

    private static String required(String field, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException(field + " is required and must not be blank");
        }
        return value;
    }

    private static Duration delay(@Nullable JsonNode seconds) {
        if (seconds == null
                || !seconds.canConvertToLong()
                || seconds.longValue() < 0
                || seconds.longValue() > MAX_DELAY_SECONDS) {
            throw new IllegalArgumentException(
                    "delaySeconds is required, as a whole number from 0 to " + MAX_DELAY_SECONDS + " without quotes");
        }
        return Duration.ofSeconds(seconds.longValue());
    }

    /** Keeps a user's text from passing for a log line of its own. */
    private static String oneLine(String text) {
        return BREAKS_A_LINE.matcher(text).replaceAll(" ");
    }

    private static ResponseStatusException notPending(String id) {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "No task '" + id + "' is pending");
    }
}
