package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.StoredForm;
import java.util.function.Supplier;

/** Neighbouring tokens of one kind, which are one chunk. More may join until its commit takes it. Any thread may call. */
final class Tokens implements Supplier<byte[]> {

    /** The producer counts the tokens that have joined only when it takes them. */
    private static final int MOST_CHARACTERS = 512;

    private final boolean isText;
    private final StringBuilder text = new StringBuilder(96);
    private boolean taken;

    Tokens(Part first, String token) {
        isText = first instanceof Part.Text;
        text.append(token);
    }

    /** Returns whether it has joined. */
    synchronized boolean join(Part next, String token) {
        boolean joins =
                !taken && isText == next instanceof Part.Text && text.length() + token.length() <= MOST_CHARACTERS;
        if (joins) {
            text.append(token);
        }
        return joins;
    }

    @Override
    public synchronized byte[] get() {
        taken = true;
        return StoredForm.streamed(isText ? new Part.Text(text.toString()) : new Part.Reasoning(text.toString()));
    }
}
