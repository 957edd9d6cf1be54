package dev.workflowstream.chat.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.chat.Part;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Reply;
import java.util.Set;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** A file's bytes as they are, with headers that keep it from becoming a page or a script of the app. */
record FileFraming(Part.File file) implements Framing {

    @Override
    public Reply open(StreamInfo info, StreamPosition position) {
        MediaType type = MediaType.parseMediaType(file.mediaType());
        boolean isMedia = Set.of("image", "audio", "video").contains(type.getType());
        boolean isShown = isMedia && !type.getSubtype().contains("xml");
        ContentDisposition.Builder disposition =
                isShown ? ContentDisposition.inline() : ContentDisposition.attachment();
        Reply reply = Reply.empty(HttpStatus.OK);
        HttpHeaders headers = reply.headers();
        headers.setContentType(isMedia || type.equalsTypeAndSubtype(MediaType.APPLICATION_PDF) ? type : harmless(type));
        headers.setContentLength(info.size());
        headers.setContentDisposition(
                (file.name() == null ? disposition : disposition.filename(file.name(), UTF_8)).build());
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("Content-Security-Policy", "sandbox; default-src 'none'");
        return reply;
    }

    @Override
    public Reply refuse(RuntimeException error) {
        return Reply.problem(error);
    }

    @Override
    public boolean isResumable() {
        return false;
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        return (slice, more, frames) -> {
            frames.add(slice);
            return slice.length;
        };
    }

    @Override
    public void endChunk(long index, Frames out) {}

    @Override
    public void heartbeat(Frames out) {}

    @Override
    public void end(StreamInfo info, Frames out) {}

    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        return false;
    }

    /** A browser would run a script or apply a style sheet of its stated type, whatever the other headers say. */
    private static MediaType harmless(MediaType type) {
        return type.getType().equals("text")
                ? new MediaType(MediaType.TEXT_PLAIN, requireNonNullElse(type.getCharset(), UTF_8))
                : MediaType.APPLICATION_OCTET_STREAM;
    }
}
