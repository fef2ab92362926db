package io.github.delaytask.autoconfigure;

import io.github.delaytask.DelayTaskException;
import io.github.delaytask.PayloadCodec;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The default codec, over either generation of Jackson. It keeps a writer and a reader for each payload type. */
final class JsonCodec implements PayloadCodec {

    private final Function<Type, Writer> newWriter;
    private final Function<Type, Reader> newReader;
    private final Map<Type, Writer> writers = new ConcurrentHashMap<>();
    private final Map<Type, Reader> readers = new ConcurrentHashMap<>();

    JsonCodec(Function<Type, Writer> newWriter, Function<Type, Reader> newReader) {
        this.newWriter = newWriter;
        this.newReader = newReader;
    }

    @Override
    public byte[] encode(Object payload, Type type) throws Exception {
        return writers.computeIfAbsent(type, newWriter).write(payload);
    }

    @Override
    public Object decode(byte[] bytes, Type type) throws Exception {
        Object payload = readers.computeIfAbsent(type, newReader).read(bytes);
        if (payload == null) {
            throw new DelayTaskException("The payload is JSON's null, which is no " + type.getTypeName());
        }
        return payload;
    }

    interface Writer {
        byte[] write(Object payload) throws Exception;
    }

    interface Reader {
        @Nullable
        Object read(byte[] bytes) throws Exception;
    }
}
