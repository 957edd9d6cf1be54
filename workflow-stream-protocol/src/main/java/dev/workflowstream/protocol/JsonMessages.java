package dev.workflowstream.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.workflowstream.spi.InputRules;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.http.HttpStatus;
import org.springframework.util.StreamUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.JacksonIOException;

/**
 * Cuts a JSON body into its messages: the elements of an array, or else the one value. It parses the body as it
 * arrives, so a bad one is refused at its first fault, and only to find where messages start, so they keep their bytes.
 */
final class JsonMessages {

    private JsonMessages() {}

    /** Empty for an empty body or an empty array. */
    static List<byte[]> read(Upload upload, int maxMessages) throws IOException {
        upload.dropByteOrderMark();
        int[] boundaries;
        // In ISO 8859-1 the offset of a character is that of its byte. The writer checks that the bytes are UTF-8.
        try (JsonParser parser = InputRules.arrayOfChunks()
                .createParser(
                        ObjectReadContext.empty(), new InputStreamReader(StreamUtils.nonClosing(upload), ISO_8859_1))) {
            boundaries = boundaries(parser, maxMessages);
        } catch (JacksonIOException e) {
            throw e.getCause();
        } catch (JacksonException e) {
            throw new Refusal(HttpStatus.BAD_REQUEST, "The body is not valid JSON: " + e.getOriginalMessage());
        }
        byte[] body = upload.bytes();
        if (boundaries.length == 0) {
            return body.length == 0 ? List.of() : List.of(trimmed(body, 0, body.length));
        }
        return IntStream.range(1, boundaries.length)
                .mapToObj(i -> trimmed(body, boundaries[i - 1], boundaries[i]))
                .toList();
    }

    /** Where each element of an array starts, and then where the array closes. Nothing for any other value. */
    private static int[] boundaries(JsonParser parser, int maxMessages) {
        IntStream.Builder boundaries = IntStream.builder();
        JsonToken first = parser.nextToken();
        if (first == JsonToken.START_ARRAY) {
            for (int count = 0; parser.nextToken() != JsonToken.END_ARRAY; parser.skipChildren()) {
                if (++count > maxMessages) {
                    throw new Refusal(HttpStatus.CONTENT_TOO_LARGE, "A body has at most " + maxMessages + " messages.");
                }
                boundaries.add((int) parser.currentTokenLocation().getCharOffset());
            }
            boundaries.add((int) parser.currentTokenLocation().getCharOffset());
        }
        Refusal.unless(parser.skipChildren().nextToken() == null, "The body has more than one JSON value.");
        return boundaries.build().toArray();
    }

    /** No value starts or ends with white space or a comma. */
    private static byte[] trimmed(byte[] body, int from, int to) {
        while (from < to && isBetweenValues(body[from])) {
            from++;
        }
        while (from < to && isBetweenValues(body[to - 1])) {
            to--;
        }
        return Arrays.copyOfRange(body, from, to);
    }

    private static boolean isBetweenValues(byte character) {
        return ", \t\r\n".indexOf(character) >= 0;
    }
}
