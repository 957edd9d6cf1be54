package dev.workflowstream.sample;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers a request that was refused, or that the database could not serve, with the cause. */
@RestControllerAdvice(basePackageClasses = StreamErrors.class)
class StreamErrors {

    @ExceptionHandler(InvalidStreamInputException.class)
    ProblemDetail invalid(StreamException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, error.getMessage());
    }

    @ExceptionHandler(StreamNotFoundException.class)
    ProblemDetail unknown(StreamException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, error.getMessage());
    }

    @ExceptionHandler({StreamConflictException.class, StreamEndedException.class})
    ProblemDetail conflict(StreamException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, error.getMessage());
    }

    @ExceptionHandler({
        StreamUnavailableException.class,
        UnknownOutcomeException.class,
        DataAccessResourceFailureException.class
    })
    ProblemDetail unavailable() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "The database is not answering.");
    }
}
