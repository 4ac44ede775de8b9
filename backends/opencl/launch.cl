kernel void store_token(global uint* buffer, uint token) {
    *buffer = token;
}

kernel void nothing() {}

kernel void add_one(global uint* counter) {
    *counter += 1;
}
