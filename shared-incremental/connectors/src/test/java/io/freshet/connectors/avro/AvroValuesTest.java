package io.freshet.connectors.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.connectors.encode.JsonBuffer;
import io.freshet.connectors.json.BrokenMessageException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

class AvroValuesTest {
    private static final Schema SCHEMA = parse("""
            {'type':'record','name':'Node','fields':[
              {'name':'a','type':'int'}, {'name':'b','type':'long'}, {'name':'c','type':'double'}, {'name':'d','type':'boolean'},
              {'name':'e','type':{'type':'enum','name':'E','symbols':['X','Y','Z']}},
              {'name':'f','type':{'type':'array','items':['null','string','long']}},
              {'name':'g','type':{'type':'map','values':{'type':'array','items':'int'}}},
              {'name':'next','type':['null','Node']}]}""");

    private final ObjectMapper json = new ObjectMapper();
    private final JsonBuffer buffer = new JsonBuffer();

    @Test
    void agreesWithApacheAvroAndCallsDamagedMessagesBroken() throws IOException {
        AvroValues.Copier copier = compile(SCHEMA);
        Random random = new Random(1);
        int broken = 0;
        for (Object value : new RandomData(SCHEMA, 500, 1L)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Encoder encoder = random.nextBoolean()
                    ? EncoderFactory.get().binaryEncoder(bytes, null)
                    : EncoderFactory.get().blockingBinaryEncoder(bytes, null);
            new GenericDatumWriter<>(SCHEMA).write(value, encoder);
            encoder.flush();
            byte[] message = bytes.toByteArray();
            assertThat(json.readTree(copy(copier, message)))
                    .isEqualTo(json.readTree(GenericData.get().toString(value)));

            message[random.nextInt(message.length)] = (byte) random.nextInt();
            try {
                assertThat(json.readTree(copy(copier, message)).size())
                        .isEqualTo(SCHEMA.getFields().size());
            } catch (BrokenMessageException e) {
                broken++;
            }
        }
        assertThat(broken).isBetween(100, 490);
    }

    @Test
    void aFewBytesCannotClaimEndlessNestingOrEndlessItems() {
        Schema loop = parse("{'type':'record','name':'Loop','fields':[{'name':'next','type':'Loop'}]}");
        assertThatThrownBy(() -> copy(compile(loop), new byte[0])).hasMessageContaining("200 levels");
        Schema nulls =
                parse("{'type':'array','items':{'type':'record','name':'R','fields':[{'name':'%s','type':'null'}]}}"
                        .formatted("n".repeat(1000)));
        assertThatThrownBy(() -> copy(compile(nulls), new byte[] {-2, -1, -1, -1, -1, 127, 0}))
                .hasMessageContaining("64 MiB");
    }

    private AvroValues.Copier compile(Schema schema) {
        return new AvroValues(buffer, true, field -> {}).compile(schema, null, null);
    }

    private byte[] copy(AvroValues.Copier copier, byte[] message) {
        AvroInput in = new AvroInput(message, 0, message.length);
        byte[] copied = buffer.capture(out -> copier.copy(in, out, 0));
        in.finish();
        return copied;
    }

    private static Schema parse(String text) {
        return new Schema.Parser().parse(text.replace('\'', '"'));
    }
}
