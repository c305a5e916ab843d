"belongs to another user's write; choose another": "已被其他用户的写入使用；请换一个"
"must be 8 to 64 letters, digits, '-' or '_'": "必须由 8 到 64 个字母、数字、'-' 或 '_' 组成"
