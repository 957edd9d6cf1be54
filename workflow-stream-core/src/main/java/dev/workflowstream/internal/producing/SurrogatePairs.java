package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.InvalidStreamInputException;
import org.jspecify.annotations.Nullable;

/** Models emit UTF-16 units, so an emoji can come as two tokens, neither of which is text alone. */
final class SurrogatePairs implements Pipe.Batches<String> {

    private final String stream;
    private String held = "";

    SurrogatePairs(String stream) {
        this.stream = stream;
    }

    @Override
    public void end() {
        if (!held.isEmpty()) {
            throw new InvalidStreamInputException(stream, "the text ends in a lone surrogate, which UTF-8 cannot hold");
        }
    }

    /** Moves a high surrogate at the end of an item to the next item. */
    @Override
    public @Nullable Batch next(String item) {
        String text = held.isEmpty() ? item : held + item;
        boolean split = !text.isEmpty() && Character.isHighSurrogate(text.charAt(text.length() - 1));
        if (!split && held.isEmpty()) {
            return Batch.text(item);
        }
        int cut = split ? text.length() - 1 : text.length();
        held = text.substring(cut);
        return split && cut == 0 ? null : Batch.text(text.substring(0, cut));
    }
}
