package dev.workflowstream.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.internal.support.StrictJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Makes a JSON value of each line that is not blank, without its ending. A line that is not JSON becomes a string. */
final class JsonLines implements Input.Cutter {

    /** Room for a CRLF and a character, so that the first piece of a line that has to be cut is over the limit. */
    private static final int SLACK = 6;

    private final TextCutter cutter;
    private final long limit;
    private Iterator<? extends @Nullable Object> lines = Collections.emptyIterator();
    private long number;
    private boolean afterCarriageReturn;

    JsonLines(InputStream source, SourceOptions options, long limit) {
        this.cutter = new TextCutter(source, options, Input.Unit.LINES, limit + SLACK);
        this.limit = limit;
    }

    @Override
    public @Nullable Batch next() throws IOException {
        for (String line = nextLine(); line != null; line = nextLine()) {
            String text = StringUtils.trimTrailingCharacter(StringUtils.trimTrailingCharacter(line, '\n'), '\r');
            byte[] bytes = withinLimit(text.getBytes(UTF_8));
            if (text.isBlank()) {
                continue;
            }
            if (isJson(text)) {
                return Batch.bytes(bytes);
            }
            if (text.length() == line.length()) {
                var unused = nextLine(); // Throws if the source has failed, which says more.
                throw new IOException("Line " + number + " is not JSON and has no line ending, so it may be cut short");
            }
            return Batch.bytes(withinLimit(JsonMapper.shared().writeValueAsBytes(text)));
        }
        return null;
    }

    private @Nullable String nextLine() throws IOException {
        if (!lines.hasNext()) {
            Batch batch = cutter.next();
            if (batch == null) {
                return null;
            }
            lines = batch.values().iterator();
        }
        String line = (String) requireNonNull(lines.next());
        number += afterCarriageReturn && line.equals("\n") ? 0 : 1;
        afterCarriageReturn = line.endsWith("\r");
        return line;
    }

    private byte[] withinLimit(byte[] value) throws IOException {
        if (value.length > limit) {
            throw new IOException("Line " + number + " is over " + limit
                    + " bytes, the lower of workflow.stream.max-chunk-size and max-batch-size");
        }
        return value;
    }

    private static boolean isJson(String text) {
        try {
            return StrictJson.isOneValue(new StringReader(text));
        } catch (JacksonException e) {
            return false;
        }
    }
}
