package io.freshet.spark.bridge;

import org.apache.spark.sql.connector.read.streaming.Offset;

/** A stream's offset that is just its JSON text. */
public final class TextOffset extends Offset {
    private final String json;

    public TextOffset(String json) {
        this.json = json;
    }

    @Override
    public String json() {
        return json;
    }
}
