package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.Part;

/** What a model is told of a file that it does not get as one. */
public final class FileNotes {

    private FileNotes() {}

    public static String leftOut(Part.File file) {
        return "[" + describe(file) + " was attached here, and is left out.]";
    }

    public static String describe(Part.File file) {
        return file.name() == null ? "A file of type " + file.mediaType() : "The file '" + file.name() + "'";
    }
}
