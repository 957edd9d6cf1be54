package dev.workflowstream.autoconfigure;

import dev.workflowstream.StreamSetupException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a failed start as what is wrong and what to do, in place of a stack trace. */
final class StreamSetupFailureAnalyzer extends AbstractFailureAnalyzer<StreamSetupException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, StreamSetupException cause) {
        return new FailureAnalysis(cause.problem(), cause.action(), cause);
    }
}
