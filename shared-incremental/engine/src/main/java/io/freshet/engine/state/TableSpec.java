package io.freshet.engine.state;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a table is, as its operator asked for it and as files record it. */
record TableSpec(String name, Shape shape, int bags, long appendOnly) {
    /** The code is part of the file format. */
    enum Shape {
        MAP('M'),
        ORDERED_MAP('O'),
        BAGS('B'),
        TEMPORARY_BAGS('T');

        private final char code;

        Shape(char code) {
            this.code = code;
        }
    }

    boolean durable() {
        return shape != Shape.TEMPORARY_BAGS;
    }

    void writeTo(DataOutput output) throws IOException {
        output.writeUTF(name);
        output.writeByte(shape.code);
        output.writeByte(bags);
        output.writeLong(appendOnly);
    }

    static TableSpec readFrom(DataInput input) throws IOException {
        String name = input.readUTF();
        byte code = input.readByte();
        for (Shape shape : Shape.values()) {
            if (shape.code == code) {
                return new TableSpec(name, shape, input.readByte(), input.readLong());
            }
        }
        throw new IOException("table " + name + " has an unknown shape");
    }
}
