package dev.workflowstream.chat.internal.errors;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks through wrapped errors. */
public final class Causes {

    private static final int DEEPEST = 16;

    private Causes() {}

    /** An error and its causes. */
    public static Stream<Throwable> of(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(DEEPEST);
    }

    public static <T> Optional<T> first(Throwable error, Class<T> type) {
        return of(error).filter(type::isInstance).map(type::cast).findFirst();
    }
}
