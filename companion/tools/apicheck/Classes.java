package apicheck;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.codehaus.mojo.animal_sniffer.Clazz;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Classes and their members, which code may refer to. */
final class Classes {
    private final Map<String, Clazz> classes = new HashMap<>();

    /** The file is in Animal Sniffer's format. */
    Classes addSignature(Path signature) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(new GZIPInputStream(Files.newInputStream(signature)))) {
            for (Object next = in.readObject(); next != null; next = in.readObject()) {
                classes.put(((Clazz) next).getName(), (Clazz) next);
            }
        }
        return this;
    }

    Classes addAndroid(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().startsWith("android/") && entry.getName().endsWith(".class")) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        ClassNode type = new ClassNode();
                        new ClassReader(in).accept(type, ClassReader.SKIP_CODE);
                        add(type);
                    }
                }
            }
        }
        return this;
    }

    void add(ClassNode type) {
        Set<String> members = new HashSet<>();
        type.methods.forEach(method -> members.add(method.name + method.desc));
        type.fields.forEach(field -> members.add(field.name + "#" + field.desc));
        classes.put(type.name, new Clazz(type.name, members, type.superName, type.interfaces.toArray(new String[0])));
    }

    boolean hasClass(String name) {
        return classes.containsKey(name);
    }

    /** Follows inheritance through the app's own classes too. Animal Sniffer stops there, and misses calls on this. */
    boolean hasMember(String owner, String member) {
        Clazz type = classes.get(owner);
        if (type == null) {
            return false;
        }
        if (type.getSignatures().contains(member)) {
            return true;
        }
        if (member.startsWith("<init>")) {
            return false;
        }
        for (String parent : type.getSuperInterfaces() == null ? new String[0] : type.getSuperInterfaces()) {
            if (hasMember(parent, member)) {
                return true;
            }
        }
        return hasMember(type.getSuperClass(), member);
    }
}
