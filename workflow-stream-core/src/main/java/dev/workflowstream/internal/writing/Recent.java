package dev.workflowstream.internal.writing;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that forgets its oldest entries past a size. Not thread-safe. */
final class Recent<K, V> extends LinkedHashMap<K, V> {

    private static final long serialVersionUID = 1;
    private static final int LIMIT = 10_000;

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > LIMIT;
    }
}
