kernel void store_token(global uint* buffer, uint token) {
    *buffer = token;
}
