package dev.workflowstream.coexistence;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The manual, for tests that hold it to the code. */
final class Docs {

    private Docs() {}

    static String read(String page) throws IOException {
        return Files.readString(path(page));
    }

    static Path path(String page) {
        return Path.of("../../docs", page);
    }
}
