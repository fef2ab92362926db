package io.github.delaytask.autoconfigure;

import io.github.delaytask.DelayTaskException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Stops start-up because of Redis or the way to it. Neither the problem nor the remedy may hold a password. */
final class RedisSetupException extends DelayTaskException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String remedy;

    RedisSetupException(String problem, String remedy) {
        this(problem, remedy, null);
    }

    RedisSetupException(String problem, String remedy, @Nullable Throwable cause) {
        super(problem + " " + remedy, cause);
        this.problem = problem;
        this.remedy = remedy;
    }

    /** Prints the problem and the remedy in place of a stack trace. */
    static final class Analyzer extends AbstractFailureAnalyzer<RedisSetupException> {

        @Override
        protected FailureAnalysis analyze(Throwable rootFailure, RedisSetupException cause) {
            return new FailureAnalysis(cause.problem, cause.remedy, cause);
        }
    }
}
