package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A chat's log as of one moment, read towards its beginning a page at a time. One thread at a time. */
final class ChatLog {

    private final StreamReader reader;
    private final String log;
    private final @Nullable StreamInfo info;
    private final Map<Long, StoredForm.Logged> parsed = new HashMap<>();
    private List<Chunk> page = List.of();
    private int span;

    /** Reads the last {@code span} entries. */
    ChatLog(StreamReader reader, String log, int span) {
        this.reader = reader;
        this.log = log;
        this.span = span;
        this.info = readLastPage();
    }

    private @Nullable StreamInfo readLastPage() {
        try {
            ChunkPage last = reader.page(log, -span, span);
            StoredForm.require(last.info(), StoredForm.LOG_TYPE);
            page = last.chunks();
            return last.info();
        } catch (StreamNotFoundException newChat) {
            return null;
        }
    }

    long nextIndex() {
        return info == null ? 0 : info.nextIndex();
    }

    Entry entry(long index) {
        return logged(index).entry();
    }

    /** Every chunk names the owner, so the last page is enough. */
    @Nullable
    String owner() {
        return nextIndex() == 0 ? null : logged(nextIndex() - 1).owner();
    }

    /** How many bytes an entry is stored in. */
    long size(long index) {
        return chunk(index).size();
    }

    private StoredForm.Logged logged(long index) {
        Chunk chunk = chunk(index);
        return parsed.computeIfAbsent(index, unused -> StoredForm.parse(chunk));
    }

    private Chunk chunk(long index) {
        while (page.isEmpty() || index < first() || index >= first() + page.size()) {
            ChunkPage earlier = reader.page(log, Math.max(0, index - span + 1), span);
            if (earlier.info().id() != requireNonNull(info).id()
                    || earlier.info().nextIndex() <= index) {
                throw new StreamGoneException(StreamPosition.start(log, index), "the chat was deleted or restored");
            }
            page = earlier.chunks();
            parsed.clear();
            if (earlier.nextIndex() <= index) {
                span = Math.max(1, Math.min(span / 2, page.size())); // Large messages filled the page too soon.
            }
        }
        return page.get((int) (index - first()));
    }

    private long first() {
        return page.get(0).index();
    }
}
