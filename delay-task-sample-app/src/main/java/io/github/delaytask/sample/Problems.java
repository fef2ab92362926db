package io.github.delaytask.sample;

import io.github.delaytask.DelayTaskException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;

/** Answers a request that cannot be served with a problem detail that names the cause. */
@RestControllerAdvice
class Problems extends ResponseEntityExceptionHandler {

    /** The library refuses bad input with this exception, and so does the sample. */
    @ExceptionHandler
    ProblemDetail badInput(IllegalArgumentException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, e.getMessage());
    }

    @ExceptionHandler
    ProblemDetail redisFailed(DelayTaskException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, e.getMessage());
    }

    @Override
    protected ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return ResponseEntity.of(ProblemDetail.forStatusAndDetail(status, describe(e.getCause())))
                .build();
    }

    private static String describe(@Nullable Throwable cause) {
        if (cause instanceof StreamConstraintsException limit) {
            return "The body is too large: " + limit.getOriginalMessage();
        }
        if (cause instanceof StreamReadException syntax) {
            return "The body is not valid JSON: " + syntax.getOriginalMessage();
        }
        if (cause instanceof JacksonException json && !json.getPath().isEmpty()) {
            return json.getPath().get(0).getPropertyName() + " has a value of the wrong type";
        }
        return "The body must be one JSON object";
    }
}
