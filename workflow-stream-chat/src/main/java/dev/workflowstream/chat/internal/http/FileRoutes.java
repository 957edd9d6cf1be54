package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamPosition;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.StoredFile;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.io.InputStream;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/** The routes that take and give a file, both in flat memory. */
record FileRoutes(Chat chat, Gate gate, Transcripts transcripts) {

    /** The chat need not exist yet. Until a question has the file, only the uploader knows its URL. */
    Plan upload(Call call) {
        Gate.Caller caller = gate.identify(call);
        gate.admit(caller, call.chatId(), ChatAccess.Action.UPLOAD, Query.NONE);
        PageFiles files = new PageFiles(chat, transcripts.files(call.chatId()), call.contextPath());
        String stated = call.headers().getFirst(HttpHeaders.CONTENT_TYPE);
        if (StringUtils.startsWithIgnoreCase(stated, "multipart/")
                || MediaType.APPLICATION_FORM_URLENCODED.equalsTypeAndSubtype(
                        call.body().type())) {
            throw new Refusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                    "Send the file itself as the body, with its own Content-Type, and not a form.");
        }
        String name =
                call.query().apply("filename").filter(StringUtils::hasText).orElse(null);
        String type = files.allowedType(name, stated);
        InputStream bytes = call.body().limitedTo(chat.maxFileSize().toBytes(), files.tooLarge());
        Part.File stored =
                files.stored().store(new Part.File(type, name, new InputStreamResource(bytes)), caller.user(), false);
        Reply reply = Route.json(HttpStatus.CREATED, files.toJson(stored));
        reply.headers().set(HttpHeaders.LOCATION, files.url(stored));
        return reply;
    }

    Plan download(Call call) {
        gate.admit(call, ChatAccess.Action.READ, Query.NONE);
        Part.File file = transcripts
                .files(call.chatId())
                .find(requireNonNull(call.path().get("file")))
                .orElseThrow(() -> Refusal.notFound("The chat has no such file."));
        return new Plan.Follow(StreamPosition.start(StoredFile.of(file).stream(), 0), new FileFraming(file));
    }
}
